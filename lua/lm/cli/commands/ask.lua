local names = require "lm.names"
local options = require "lm.cli.options"
local write = require "lm.core.write"

local MOST_SHOWN = 20

---@param answer lm.Answer
---@return string
local function disputes(answer)
  local grid, count = {}, answer.disputed_count
  for i = 1, math.min(#answer.disputed, MOST_SHOWN) do
    grid[i] = { answer.disputed[i].table, answer.disputed[i].key, answer.disputed[i].columns }
  end
  local more = count > #grid and ("\n  and %d more; lm conflicts list shows them"):format(count - #grid) or ""
  local lines = require("lm.write.table").align(grid, 3):gsub("([^\n]*)\n", "\n  %1")
  return ("This relies on %s:%s%s"):format(names.count(count, "disputed record"), lines, more)
end

---@type lm.Command
return {
  summary = "Has a language model turn a question into SQL, and runs that. No row is sent.",
  example = "lm ask 'Which orders are late?' --scope desk --endpoint http://localhost:8080/v1 --model local",
  arguments = { { "question", "In your own words." } },
  options = {
    { "--endpoint", "An OpenAI-compatible address. Default: $LM_ASK_ENDPOINT.", value = "URL" },
    { "--model", "Its model. Default: $LM_ASK_MODEL.", value = "NAME" },
    { "--key-env", "The variable that holds its key. Default: LM_ASK_KEY.", value = "VARIABLE" },
    { "--ca-file", "The certificate of a private authority to trust.", value = "FILE" },
    { "--scope", "Only the tables in this scope.", value = "SCOPE" },
    {
      "--timeout",
      "Stop the statement after N seconds. Default: 10.",
      value = "N",
      convert = options.whole_number("--timeout", 1, 86400),
    },
  },
  run = function(args, session)
    local asked = { endpoint = args.endpoint, model = args.model, key_env = args.key_env, ca_file = args.ca_file }
    asked.scope, asked.timeout = args.scope, args.timeout
    local answer = session:hub():ask_flow(args.question, asked)
    local function say(before, text, after)
      if session:data_format() then
        session:note(text)
      else
        session:print(before .. text:gsub("[^\n\t]+", write.display) .. after)
      end
    end
    say("", answer.sql, "\n\n")
    session:show(answer)
    if answer.disputed_count > 0 then
      say("\n", disputes(answer), "\n")
    end
  end,
}
