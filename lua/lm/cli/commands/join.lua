local errors = require "lm.errors"
local names = require "lm.names"
local options = require "lm.cli.options"
local paths = require "lm.paths"

local HELD_BACK = 8

---@param name string
---@return lm.Field
local function field_of(name)
  for _, one in ipairs(require("lm.nodes.join").fields) do
    if one[1] == name then
      return one
    end
  end
  error(name)
end

--- Splits each of "a" and "a=b" in two.
---@param words string[]
---@return lm.Map?
local function pairs_in(words)
  local list = {}
  for i, word in ipairs(options.names(words) or {}) do
    local from, to = word:match "^(.-)%s*=%s*(.+)$"
    list[i] = { from = from or word, to = to or word }
  end
  return list[1] and list
end

---@param args table<string, any>
---@return table
local function declaration_of(args)
  local left, right = { key = {} }, { key = {}, map = pairs_in(args.map) }
  for i, pair in ipairs(pairs_in(args.on) or {}) do
    left.key[i], right.key[i] = pair.from, pair.to
  end
  local kind, max_rows = args.kind or field_of("kind").default, args.max_rows or field_of("max_rows").default
  return { kind = kind, max_rows = max_rows, left = left, right = right }
end

--- Where the unmatched rows go. Raises if that would destroy something.
---@param args table<string, any>
---@return lm.Target
local function unmatched_target(args)
  local real_path = require("lm.core.system").real_path
  local target = { to = paths.absolute(args.unmatched), verbatim = args.verbatim }
  errors.raise_all { require("lm.write.deliver").check(target) }
  local existing = real_path(target.to)
  if existing and (existing == real_path(args.left) or existing == real_path(args.right)) then
    errors.raise(400, "--unmatched: %s is one of the files to join; name another", paths.show(target.to))
  elseif existing and not args.force then
    errors.raise(409, "%s exists; pass --force to replace it", paths.show(target.to))
  end
  return target
end

--- Reads the first rows before any is printed, so that a mistake in a small file leaves no output.
---@param flow lm.Flow
local function hold_back(flow)
  local batches = 0
  flow:survey(function()
    batches = batches + 1
    return batches == HELD_BACK
  end)
end

---@param args table<string, any>
---@param session lm.CliSession
local function run(args, session)
  local given = { left = args.left, right = args.right, encoding = args.encoding, declaration = declaration_of(args) }
  local target = args.unmatched and unmatched_target(args)
  local pending ---@type lm.Pending?
  if #given.declaration.left.key == 0 then
    session:misused "--on names no column"
  end
  given.notify = session:hub().notify
  given.unmatched = target and function(flow)
    pending = require("lm.write.deliver").prepare(flow, target)
  end
  local printing = false
  local done, failure = pcall(require "lm.cli.reworded", function()
    return require "lm.join.files"(given, function(flow)
      hold_back(flow)
      printing = (args.output or "table") ~= "table"
      session:show(flow)
    end)
  end)
  local _pending <close> = pending
  local status, message = errors.parts(failure)
  if printing and status == 400 then
    errors.raise(400, "%s\n  The rows printed so far are not the whole join.", message)
  elseif not done then
    error(failure, 0)
  elseif pending then
    pending:commit()
    session:note(("Wrote %s to %s."):format(names.count(pending.rows, "unmatched row"), paths.show(target.to)))
    session:note_guarded(pending.guarded)
  end
end

---@type lm.Command
return {
  summary = "Joins two files, with no manifest or store. Only the second is held in memory.",
  example = "lm join sales.csv countries.csv --on code=iso -o csv",
  arguments = {
    { "left", "The file whose order the rows keep, or - for standard input." },
    { "right", "The file to look them up in." },
  },
  options = {
    { "--on", "The key's columns; LEFT=RIGHT where the names differ.", value = "COL,...", count = "+" },
    {
      "--kind",
      "left (the default), inner, right, outer, first or list.",
      value = "KIND",
      convert = options.shaped("--kind", field_of("kind")[2]),
    },
    { "--map", "The second file's columns to bring; COL=NAME renames one.", value = "COL,...", count = "*" },
    options.encoding,
    { "--unmatched", "Also write the first file's rows that find nothing.", value = "FILE" },
    { "--force", "Replace that file if it exists." },
    {
      "--max-rows",
      "How many rows may come of keys that repeat in both files. Default: 10,000,000.",
      value = "N",
      convert = options.whole_number("--max-rows", 0),
    },
  },
  run = run,
}
