local names = require "lm.names"
local options = require "lm.cli.options"
local paths = require "lm.paths"
local system = require "lm.core.system"

--- Output that goes elsewhere than to a terminal is fitted only if $COLUMNS asks for it.
---@return integer?
local function width()
  local columns = tonumber((os.getenv "COLUMNS" or ""):match "^[1-9]%d?%d?%d?$") or system.terminal_width(io.stdout)
  return columns and math.max(columns --[[@as integer]], 20)
end

---@type lm.Command
return {
  summary = "Shows a table's rows and their disagreements, in the terminal or as a page to send.",
  example = "lm view Order --html orders.html",
  arguments = { { "name", "A declaration, or its table." } },
  options = options.with_query(
    { "--html", "Write one self-contained page, with charts and the sources of each row.", value = "FILE" },
    { "--force", "Replace that file even if it is not such a page." }
  ),
  run = function(args, session)
    local request = options.query(args)
    if session:data_format() then
      session:misused(("lm view is for people; lm get gives the rows as %s"):format(args.output))
    elseif not args.html then
      request.width = width()
      return session:print(session:hub():view(args.name, request))
    end
    request.to, request.force = args.html, args.force
    local written = session:hub():page(args.name, request)
    session:print(("Wrote %s to %s.\n"):format(names.count(written.rows, "row"), paths.show(args.html)))
    if written.rows < written.total then
      local disputed = names.count(written.disputed - written.disputed_kept, "disputed one")
      local left_out = names.count(written.total - written.rows, "row")
      session:note(("It leaves out %s, with %s among them; lm serve shows them all."):format(left_out, disputed))
    end
  end,
}
