# CUDA=1 embeds the kernels: machine code for each of CUDA_ARCHS (by default, those of the list below
# that this nvcc knows), and PTX of the first, which the driver compiles for any later GPU.

NVCC ?= nvcc
USUAL_ARCHS := 75 80 86 89 90 100 120
CUDA_ARCHS ?= $(call once,CUDA_ARCHS,$(NVCC) --list-gpu-code | grep -x $(USUAL_ARCHS:%=-e sm_%) | sed 's/sm_//' | sort -n)
PTX_ARCH = compute_$(firstword $(CUDA_ARCHS))

# The exact flags come last, for the same reason as EXACT_FLAGS.
CUDA_EXACT_FLAGS := --fmad=false --ftz=false --prec-div=true --prec-sqrt=true
CUDA_COMPILE = $(NVCC) -std=c++17 -Iinclude -Ilib $(NVCCFLAGS) $(CUDA_EXACT_FLAGS)
CUDA_CODE = $(foreach arch,$(CUDA_ARCHS),-gencode arch=$(PTX_ARCH),code=sm_$(arch)) \
	-gencode arch=$(PTX_ARCH),code=$(PTX_ARCH)
CUDA_WARNINGS := -Xptxas --warn-on-spills,--warn-on-local-memory-usage
CUDA_INPUTS := lib/cuda/kernels.cu lib/cuda/kernels.h $(addprefix lib/kernel/,batch.h pair.h pair_typed.h) \
	$(addprefix include/fruitmetrics/,core.h boxes.h matrix.h) $(BUILD)/generated/cuda-flags

$(BUILD)/generated/cuda-flags: FORCE
	@command -v $(NVCC) >/dev/null || { echo 'CUDA=1 needs nvcc: put it on PATH, or set NVCC.' >&2; exit 1; }
	$(call update,echo '$(CUDA_COMPILE) $(CUDA_CODE)')

$(BUILD)/generated/kernels.fatbin: $(CUDA_INPUTS)
	$(call say,NVCC,$<) $(CUDA_COMPILE) $(CUDA_CODE) $(CUDA_WARNINGS) --fatbin $< -o $@

$(BUILD)/generated/kernels.fatbin.inc: $(BUILD)/generated/kernels.fatbin
	@od -An -v -tu1 $< | sed 's/  */ /g; s/[0-9][0-9]*/&,/g' >$@

ifeq ($(CUDA),1)
$(BUILD)/obj/lib/cuda/image.o: $(BUILD)/generated/kernels.fatbin.inc
$(BUILD)/obj/lib/cuda/image.o: private LIB_FLAGS += -DFM_WITH_CUDA
endif
