tilewright_pytest(plan)
