--- Two sources that share only an email address, each with ids of its own.
local make = require "spec.bench.make"

return function(folder, rows)
  local emails, names = {}, make.names(3000)
  for i = 1, rows do
    emails[i] = ("%s.%d@%s.example"):format(make.pick(names), i, make.pick(names)):lower()
  end
  make.sources(folder, { "a", "b" }, "email", emails)
  for _, source in ipairs { "a", "b" } do
    local path, lines = ("%s/%s.csv"):format(folder, source), {}
    for line in io.lines(path) do
      lines[#lines + 1] = (#lines == 0 and source or source:upper() .. #lines) .. "," .. line
    end
    make.file(path, nil, lines)
  end
end
