return require "lm.cli.asserting"("assert_same", {
  summary = "Makes two rows one entity, whatever the rules say.",
  example = "lm entity assert-same Customer --left t_crm:K2 --right t_erp:E3 --reason 'billing desk'",
})
