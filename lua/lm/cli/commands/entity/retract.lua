return require "lm.cli.asserting"("retract", {
  summary = "Takes back the assertion about two rows, and leaves them to the rules.",
  example = "lm entity retract Customer --left t_crm:K2 --right t_erp:E3",
})
