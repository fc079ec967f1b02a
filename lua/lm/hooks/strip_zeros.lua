return require("lm.land.hook").for_each_column {
  summary = "Drops leading zeros.",
  example = 'hooks.strip_zeros { column = "account" }',
  rewrite = "strip_zeros",
}
