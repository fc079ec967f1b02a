local field = require "lm.manifest.field"
local options = require "lm.cli.options"
local status = require "lm.cli.status"

local NEXT = "Text counts as it is written, so 75 and 75.00 conflict. To compare numbers and dates by value, "
  .. "save what lm init prints for these files, and lm build it."

---@param args table<string, any>
---@param session lm.CliSession
---@return integer?
local function run(args, session)
  local asked = { match = options.names(args.match), fold = args.fold }
  if #asked.match == 0 then
    session:misused "--match names no column"
  end
  local outcome = require "lm.cli.reworded"(function()
    local sources = require("lm.direct.files").sources(args.file, args.encoding)
    return require("lm.direct.fuse")(sources, asked, session:hub().notify, function(flow)
      session:show(flow)
    end)
  end)
  session:note(table.concat(require("lm.entity.stats").facts(outcome), "; "):gsub("^f", "F") .. ".")
  if outcome.disputed > 0 then
    session:note(NEXT)
  end
  return args.fail and outcome.disputed > 0 and status.GATE_CLOSED or nil
end

---@type lm.Command
return {
  summary = "Fuses files into one row for each key, with no manifest or store.",
  example = "lm fuse erp.csv crm.csv --match id=ref -o csv",
  arguments = { { "file", "In the order in which their values win; - is standard input.", count = "+" } },
  options = {
    { "--match", "The key's columns; LEFT=RIGHT where the names differ.", value = "COL,...", count = "+" },
    { "--fail", "Exit with status 3 if there is a conflict." },
    {
      "--fold",
      "Whether 1.1 and 1.10 in one file are one key (number) or two (exact).",
      value = "HOW",
      convert = options.shaped("--fold", field.fold),
    },
    options.encoding,
  },
  run = run,
}
