local names = require "lm.names"

local OTHERS =
  { { "unchanged", "%s already decided so" }, { "blank", "%s not filled in" }, { "stale", "%s left out as stale" } }

---@type lm.Command
return {
  summary = "Takes the decisions in a filled-in worklist, or in an export.",
  example = "lm conflicts import worklist.csv --reason 'month end'",
  arguments = { { "file", "CSV, a workbook, or JSON Lines." } },
  options = {
    { "--reason", "Why, for the lines that do not say. Default: the file's name.", value = "TEXT" },
    { "--by", "Who decided. Default: your login name.", value = "NAME" },
    { "--skip-stale", "Leave out the lines whose sources have changed, and take the others." },
    { "--decimal-separator", "Of the values typed in, if the file does not tell.", value = "MARK" },
    { "--date-format", "The same for dates, such as dd/MM/yyyy.", value = "PATTERN" },
    { "--encoding", "Of a CSV file. Default: UTF-8.", value = "NAME" },
  },
  run = function(args, session)
    local options = {
      reason = args.reason,
      by = args.by,
      skip_stale = args.skip_stale,
      decimal_separator = args.decimal_separator,
      date_format = args.date_format,
      encoding = args.encoding,
    }
    local counts = require "lm.cli.reworded"(function()
      return session:hub():import_decisions(args.file, options)
    end)
    local said = { "Imported " .. names.count(counts.decided, "decision") }
    for _, other in ipairs(OTHERS) do
      said[#said + 1] = counts[other[1]] > 0 and other[2]:format(names.count(counts[other[1]], "line")) or nil
    end
    session:print(table.concat(said, "; ") .. ".\n")
  end,
}
