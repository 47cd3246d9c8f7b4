# `make demo` grows a synthetic orchard in $(DEMO), and goes from its pictures to its harvest.
# DEMO_ARGS is passed to the generator: DEMO_ARGS='--seed 2 --images 400'.

DEMO := $(BUILD)/demo
ORCHARD := $(BUILD)/examples/orchard

.PHONY: demo

$(ORCHARD): $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard examples/demo/*.c)) $(STATIC)
	@mkdir -p $(@D)
	$(call say,LD,$@) $(LINK) $^ $(LIBS) -o $@

examples: $(ORCHARD)

demo: all $(ORCHARD) ## Grow a synthetic orchard, score four models on it, and estimate its harvest
	@rm -rf $(DEMO) && $(ORCHARD) $(DEMO_ARGS) $(DEMO)
	@PATH='$(abspath $(dir $(CLI)))':"$$PATH" sh examples/demo/tour.sh $(DEMO)
