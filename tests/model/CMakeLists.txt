tilewright_pytest(model)
