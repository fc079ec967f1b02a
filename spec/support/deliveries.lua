--- A connector `t` on CSV files, which arrive one after another.
local deliveries = {}

function deliveries.connector(fields, path)
  return ('local lm = require "lm"\nreturn lm.connector { name = "t", from = lm.csv %q, %s }'):format(
    path or "t.csv",
    fields
  )
end

--- Writes a file, builds, and gives the table.
function deliveries.deliver(dir, text, name)
  dir:write(name or "t.csv", text)
  return dir:ok "lm build m.lua > /dev/null && lm get t -o csv"
end

return deliveries
