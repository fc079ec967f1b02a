return require "lm.cli.asserting"("assert_distinct", {
  summary = "Keeps two rows apart, whatever the rules say.",
  example = "lm entity assert-distinct Customer --left t_crm:K1 --right t_erp:E1 --reason 'father and son'",
})
