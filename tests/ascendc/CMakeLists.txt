tilewright_pytest(ascendc)
