tilewright_pytest(faults)
