# Checks of lm as a user gets it. Each is a function of .ci/delivery.
CHECKS = check-install check-rock check-editor check-cpu
.PHONY: $(CHECKS)

check-install check-cpu: program
check-rock: program rock
check-editor: program | $(LUALS)

$(CHECKS): check-%:
	+@BUILD='$(abspath $(BUILD))' LUALS='$(LUALS)' .ci/delivery $*
	@echo "$@ passed."
