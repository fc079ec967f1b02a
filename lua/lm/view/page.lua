--- Puts the page together from the files in page/. Its policy lets only that script and that style run.
local json = require "lm.view.json"
local secret = require "lm.core.secret"

local page = {}

local FOLDER = assert(package.searchpath("lm.view.page", package.path)):gsub("%.lua$", "/")
local SCRIPTS = { "dom.js", "values.js", "data.js", "charts.js", "sources.js", "table.js", "main.js" }
local POLICY = "default-src 'none'; script-src 'sha256-%s'; style-src 'sha256-%s'; connect-src %s; img-src data:; "
  .. "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"

--- Every page starts with this.
page.START = "<!DOCTYPE html>\n<!-- Made by lm. -->\n"

---@param name string
---@return string
local function read(name)
  local file <close> = assert(io.open(FOLDER .. name, "rb"))
  return file:read "a"
end

---@param data? table What it shows. Without that, it asks the server that it came from.
---@return string html
---@return string policy
function page.make(data)
  local scripts = {}
  for i, name in ipairs(SCRIPTS) do
    scripts[i] = read(name)
  end
  local parts = { script = '"use strict";\n' .. table.concat(scripts, "\n"), style = read "page.css" }
  parts.policy = POLICY:format(secret.digest(parts.script), secret.digest(parts.style), data and "'none'" or "'self'")
  parts.data = data and json.encode(data):gsub("<", "\\u003c") or "null"
  return page.START .. read("page.html"):gsub("{{(%l+)}}", parts), parts.policy
end

return page
