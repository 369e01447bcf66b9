# The random programs stand apart, so that a long run repeats only those.
tilewright_pytest(plan --ignore=test_random.py)
tilewright_pytest(plan.random -k test_random.py)
set_tests_properties(plan.random PROPERTIES LABELS long)
