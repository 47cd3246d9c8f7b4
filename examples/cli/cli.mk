# The command writes its own manual page, from the tables that it parses its flags by.

MANUAL := $(BUILD)/man/fruitmetrics.1

.PHONY: install-manual uninstall-manual

$(MANUAL): $(CLI)
	@mkdir -p $(@D)
	$(call say,MAN,$@) $(CLI) --manual >$@

install: install-manual
install-manual: $(MANUAL)
	install -d '$(DESTDIR)$(MANDIR)/man1'
	install -m 644 $< '$(DESTDIR)$(MANDIR)/man1'

uninstall: uninstall-manual
uninstall-manual:
	rm -f '$(DESTDIR)$(MANDIR)/man1/fruitmetrics.1'
