--- The options that several commands share.
local errors = require "lm.errors"
local field = require "lm.manifest.field"

local options = {}

--- Checks an option's value as a manifest's field is checked.
---@param option string
---@param shape lm.Shape
---@param read? fun(word: string): any Default: the word is the value.
---@return fun(word: string): any, string?
function options.shaped(option, shape, read)
  return function(word)
    local value = (read or tostring)(word)
    if shape.fits(value) then
      return value
    end
    return nil, ("%s: got %s; use %s"):format(option, errors.show(word), shape.wants)
  end
end

---@param option string
---@param low integer
---@param high? integer
---@return fun(word: string): integer?, string?
function options.whole_number(option, low, high)
  return options.shaped(option, field.integer(low, high), function(word)
    return word:find "^%d+$" and math.tointeger(tonumber(word)) or nil
  end)
end

---@param word string
---@return string?, string?
local function format_name(word)
  local formats = require "lm.write.formats"
  if formats.named(word) then
    return word
  end
  local message = ("--output: got %s; use one of: %s"):format(errors.show(word), table.concat(formats.names(), ", "))
  return nil, message .. (word:find "%.%a+$" and "; to write a file, redirect the output or use lm export" or "")
end

--- Those that every command takes, anywhere on the line.
---@type lm.Parameter[]
options.global = {
  {
    "-o --output",
    "How rows are printed: table (the default), csv, json, jsonl, or xlsx into a file.",
    value = "FORMAT",
    convert = format_name,
  },
  { "--verbatim", "In CSV, leave text that a spreadsheet would run as it is." },
  { "--store", "The store. Default: $LM_STORE, else lm.db.", value = "PATH" },
  {
    "--threads",
    "How many threads work. Default: one for each core.",
    value = "N",
    convert = options.whole_number("--threads", 1, 256),
  },
  {
    "--memory",
    "About the most memory to use, such as 512M or 4G. Default: half of what there is.",
    value = "SIZE",
    convert = function(word)
      local bytes, message = require("lm.spill.budget").parse(word)
      return bytes, message and "--memory: " .. message
    end,
  },
  { "--version", "Print the version." },
  { "-h --help", "Print this help." },
}

---@type lm.Parameter
options.allow_empty = { "--allow-empty", "Let a run empty a table, or an added hook drop gathered rows." }

---@type lm.Parameter
options.encoding = {
  "--encoding",
  "What the files, or one of them, are encoded in. Default: UTF-8.",
  value = "[FILE=]NAME",
  count = "*",
}

--- Those that choose rows and columns, followed by the command's own.
---@param ... lm.Parameter
---@return lm.Parameter[]
function options.with_query(...)
  return {
    {
      "--filter",
      "Keep the rows where this holds; also !=, <, <=, >, >= and ~ (contains).",
      value = "COL=V",
      count = "*",
    },
    { "--sort", "Order by these columns; -COL is downwards.", value = "[-]COL", count = "*" },
    { "--columns", "Give only these columns, in this order.", value = "A,B", count = "*" },
    { "--limit", "Give at most N rows.", value = "N", convert = options.whole_number("--limit", 0) },
    { "--offset", "Skip N rows first.", value = "N", convert = options.whole_number("--offset", 0) },
    ...,
  }
end

--- The names in an option that may be repeated and may hold commas; nil if it was not given.
---@param words string[]
---@return string[]?
function options.names(words)
  local list = {}
  for name in table.concat(words, ","):gmatch "[^,]+" do
    list[#list + 1] = name:match "^%s*(.-)%s*$"
  end
  return words[1] and list
end

--- What the options of `with_query` ask of the hub.
---@param args table<string, any>
---@return table query
function options.query(args)
  return {
    filter = args.filter[1] and args.filter,
    sort = options.names(args.sort),
    columns = options.names(args.columns),
    limit = args.limit,
    offset = args.offset,
  }
end

return options
