return require("lm.land.hook").for_each_column {
  summary = "Drops leading zeros.",
  example = 'lm.hooks.strip_zeros { column = "account" }',
  rewrite = "strip_zeros",
}
