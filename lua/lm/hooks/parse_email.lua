local shared = require "lm.land.hook"

return shared.for_each_column {
  summary = "Checks an email address, and leaves it bare and in lower case.",
  example = 'lm.hooks.parse_email { column = "email" }',
  fields = { shared.on_error },
  rewrite = "parse_email",
}
