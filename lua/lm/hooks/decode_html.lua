local kernels = require "lm.core.hook"

return require("lm.land.hook").for_each_column {
  summary = "Decodes HTML's character references, such as &amp; and &#233;.",
  example = 'lm.hooks.decode_html { column = "title" }',
  step = function(column)
    local named = require "lm.land.html_names"
    return kernels.decode_html(column.slot, named.names, named.codes)
  end,
}
