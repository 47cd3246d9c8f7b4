# The C tests on another processor, and in a locale that writes 0,5.

ARM := $(BUILD)/aarch64
ARM_ROOT = $(abspath $(ARM)/root)
ARM_TRIPLE := aarch64-linux-gnu
COMMA_LOCALE := $(BUILD)/locales/de_DE

.PHONY: test-aarch64

$(ARM)/root/ready: | have-deps
	$(call say,UNPACK,$(@D)) sh tests/portability/sysroot.sh arm64 $(@D) && touch $@

# The cross compiler has C headers of its own, which must not mix with those of the unpacked libc.
test-aarch64: $(ARM)/root/ready ## Cross-compile the C tests and run them under qemu (Debian)
	@C_INCLUDE_PATH=$(ARM_ROOT)/usr/include/$(ARM_TRIPLE):$(ARM_ROOT)/usr/include \
	PKG_CONFIG_SYSROOT_DIR=$(ARM_ROOT) \
	PKG_CONFIG_LIBDIR=$(ARM_ROOT)/usr/lib/$(ARM_TRIPLE)/pkgconfig:$(ARM_ROOT)/usr/share/pkgconfig \
	$(MAKE) test-unit BUILD=$(ARM) CC='$(ARM_TRIPLE)-gcc --sysroot=$(ARM_ROOT)' AR=$(ARM_TRIPLE)-ar \
		RUN='qemu-aarch64 -L $(ARM_ROOT)'

# A system without localedef has the locale installed.
$(COMMA_LOCALE): | have-deps
	@mkdir -p $@
	@! command -v localedef >/dev/null || localedef -i de_DE -f ISO-8859-1 $@ || { rm -r $@; false; }

test-unit: $(COMMA_LOCALE)
