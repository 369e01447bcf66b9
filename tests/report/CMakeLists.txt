tilewright_pytest(report)
