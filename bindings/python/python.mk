.PHONY: python-declarations

python-declarations: ## Bring the Python package up to date with the public headers
	@$(PYTHON) bindings/python/declare.py >bindings/python/fruitmetrics/_declarations.py
