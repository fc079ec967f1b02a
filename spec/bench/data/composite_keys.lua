--- Two sources whose keys are a site, a document and a line number.
local make = require "spec.bench.make"

return function(folder, rows)
  local keys, sites = {}, make.names(40)
  for i = 1, rows do
    keys[i] = ("%s,INV-2026-%07d,%d"):format(sites[i // 12 % #sites + 1], i // 12, i % 12 + 1)
  end
  make.sources(folder, { "a", "b" }, "site,document,line", keys)
end
