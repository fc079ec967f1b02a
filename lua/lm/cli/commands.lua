--- Finds the commands. `lm get` is commands/get.lua; `lm entity get` is commands/entity/get.lua, in
--- the group that commands/entity.lua describes. A file needs no other registration.
local modules = require "lm.modules"

local commands = {}

---@class lm.Parameter
---@field [1] string An argument's name, or an option's spellings, such as "-f --file".
---@field [2] string One sentence of help.
---@field value? string What help calls an option's value. Without it, the option is a flag.
---@field count? "?"|"*"|"+"|1 Default: 1 for an argument, "?" for an option. "*" and "+" give a list.
---@field convert? fun(word: string): any, string? Gives the value, or nil and what is wrong.

---@class lm.Command
---@field summary string One sentence.
---@field example? string A command line.
---@field elsewhere? string For a group: where to find what people look for in it by mistake.
---@field hidden? boolean It is for programs to call, and is not listed.
---@field arguments? lm.Parameter[]
---@field options? lm.Parameter[]
---@field run? fun(args: table<string, any>, session: lm.CliSession): integer? Gives the exit status. A group has none.

local ROOT =
  { summary = "Lands files and tables, fuses them with every disagreement kept, and joins without guessing." }

---@param path string[]
---@return string
local function module_of(path)
  return table.concat({ "lm.cli.commands", table.unpack(path) }, ".")
end

--- The command or group that these words name. No words name the program itself.
---@param path string[]
---@return lm.Command?
function commands.find(path)
  return #path == 0 and ROOT or modules.find(module_of { table.unpack(path, 1, #path - 1) }, path[#path])
end

--- The names in a group, in order.
---@param path string[]
---@return string[]
function commands.names(path)
  local names = {}
  for _, name in ipairs(modules.list(module_of(path))) do
    names[#names + 1] = not modules.find(module_of(path), name).hidden and name or nil
  end
  return names
end

--- A path with one more word.
---@param path string[]
---@param word string
---@return string[]
function commands.below(path, word)
  local longer = { table.unpack(path) }
  longer[#longer + 1] = word
  return longer
end

--- Everything under a group, each group before its commands.
---@param path? string[] Default: the program.
---@return { path: string[], command: lm.Command }[]
function commands.all(path)
  local list = {}
  for _, name in ipairs(commands.names(path or {})) do
    local below = commands.below(path or {}, name)
    local command = commands.find(below) --[[@as lm.Command]]
    list[#list + 1] = { path = below, command = command }
    for _, inner in ipairs(command.run and {} or commands.all(below)) do
      list[#list + 1] = inner
    end
  end
  return list
end

return commands
