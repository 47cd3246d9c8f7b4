# The short C and C++ programs of this folder, built as $(BUILD)/examples/NAME.

C_EXAMPLES := $(patsubst %.c,$(BUILD)/%,$(wildcard examples/*.c))
CXX_EXAMPLES := $(patsubst %.cpp,$(BUILD)/%_cpp,$(wildcard examples/*.cpp))

.PHONY: examples

examples: $(C_EXAMPLES) $(CXX_EXAMPLES) ## Build the short example programs
test-python: examples

$(C_EXAMPLES): $(BUILD)/%: $(BUILD)/obj/%.o $(STATIC)
	@mkdir -p $(@D)
	$(call say,LD,$@) $(LINK) $^ $(LIBS) -o $@

$(CXX_EXAMPLES): $(BUILD)/%_cpp: %.cpp $(STATIC)
	@mkdir -p $(@D)
	$(call say,CXX,$<) $(CXX) -std=c++17 -Wall -Wextra $(CFLAGS) $(LDFLAGS) -Iinclude $^ $(LIBS) -o $@
