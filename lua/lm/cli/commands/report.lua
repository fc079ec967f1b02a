local errors = require "lm.errors"
local names = require "lm.names"
local status = require "lm.cli.status"

--- How many open rows pass the gate.
---@class lm.Allowance
---@field word string As it was given.
---@field amount lm.Decimal
---@field is_share boolean `amount` is a percentage of the rows.

---@param word string
---@return lm.Allowance?, string?
local function allowance(word)
  local share = word:match "^(%d+%.%d+)%%$" or word:match "^(%d+)%%$"
  local read, amount = pcall(require("lm.core.value").decimal, share or word:match "^%d+$")
  if read then
    return { word = word, amount = amount, is_share = share ~= nil }
  end
  return nil,
    ("--fail-above: got %s; use a number of rows such as 0, or a share such as 0.5%%"):format(errors.show(word))
end

---@type lm.Command
return {
  summary = "Shows how an entity's sources overlap, how far they agree, and why their totals differ.",
  example = "lm report Order --fail-above 0",
  arguments = { { "name", "An entity." } },
  options = {
    {
      "--fail-above",
      "Exit with status 3 if more than N rows, or N% of them, are open: missing from a source, "
        .. "repeated, keyless, in conflict, or without their lookup.",
      value = "N",
      convert = allowance,
    },
  },
  run = function(args, session)
    local spell, report = require "lm.report.spell", session:hub():report(args.name)
    local format, most = session:data_format(), args.fail_above
    if format and format ~= "json" then
      session:show(spell.flow(report))
    else
      session:print(format and spell.json(report) or spell.text(report))
    end
    if most and most.amount * (most.is_share and report.rows or 100) < 100 * report.open then
      session:note(
        ("%s has %s, which is above %s."):format(report.entity, names.count(report.open, "open row"), most.word)
      )
      return status.GATE_CLOSED
    end
  end,
}
