return require("lm.land.hook").for_each_column {
  summary = "Drops control and zero-width characters, and makes every kind of space a plain one.",
  example = 'lm.hooks.strip_invisible { column = "sku" }',
  rewrite = "strip_invisible",
}
