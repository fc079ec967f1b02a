local options = require "lm.cli.options"
local system = require "lm.core.system"

---@type lm.Command
return {
  summary = "Serves the page of lm view and a read-only JSON API, to this machine only.",
  example = "lm serve --port 8080 --scope desk",
  options = {
    {
      "--port",
      "The port. Default: any that is free.",
      value = "N",
      convert = options.whole_number("--port", 0, 65535),
    },
    {
      "--timeout",
      "Stop a request after N seconds. Default: 60.",
      value = "N",
      convert = options.whole_number("--timeout", 1, 86400),
    },
    {
      "--scope",
      "Make a link that sees only these scopes, in place of one that sees all. Repeat it for more links.",
      value = "A,B",
      count = "*",
    },
  },
  run = function(args, session)
    local audiences = {}
    for i, word in ipairs(args.scope) do
      audiences[i] = options.names { word }
    end
    local server <close> =
      session:hub():serve { port = args.port, timeout = args.timeout, tokens = audiences[1] and audiences }
    for _, token in ipairs(server.tokens) do
      session:print(("%s%s\n"):format(token.link, token.scopes and "  " .. table.concat(token.scopes, ",") or ""))
    end
    session:note "Whoever has a link can read through it, until Ctrl-C stops the server."
    while true do
      system.sleep(1000)
    end
  end,
}
