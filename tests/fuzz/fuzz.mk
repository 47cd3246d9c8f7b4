# Each tests/fuzz/fuzz_NAME.c is a libFuzzer target, which needs clang. FUZZ='json npy' picks some.
# A target starts from tests/fuzz/seeds/NAME, if there is one, and keeps what it finds in the build.

FUZZ ?= $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZ_SECONDS ?= 300
FUZZ_RUNS := $(FUZZ:%=run-fuzzer/%)
FUZZ_BUILD := CC=clang BUILD=$(BUILD)/fuzz \
	CFLAGS='$(SANITIZER_FLAGS) -fsanitize=fuzzer-no-link,address,undefined'

.PHONY: fuzz $(FUZZ_RUNS)

fuzz: | have-deps ## Fuzz each parser for FUZZ_SECONDS (300); FUZZ=NAME picks one
	@$(MAKE) $(FUZZ_BUILD) $(FUZZ_RUNS)

$(BUILD)/fuzzers/%: tests/fuzz/fuzz_%.c $(STATIC)
	@mkdir -p $(@D)
	$(call say,LD,$@) $(LINK) -fsanitize=fuzzer $(TEST_FLAGS) $^ $(LIBS) $(TEST_LIBS) -o $@

$(FUZZ_RUNS): run-fuzzer/%: $(BUILD)/fuzzers/%
	@mkdir -p $<.corpus
	$(call say,FUZZ,$*) $< -max_total_time=$(FUZZ_SECONDS) -timeout=25 -print_final_stats=1 \
		-artifact_prefix=$<- $<.corpus $(wildcard tests/fuzz/seeds/$*) >$<.log 2>&1 || { tail -n 60 $<.log; exit 1; }
