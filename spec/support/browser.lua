--- Headless Chromium, driven through WebDriver: `it("...", with_browser(function(browser) end))`.
local busted = require "busted"
local client = require "spec.support.client"
local json = require "lm.view.json"
local server = require "spec.support.server"
local socket = require "socket"

local FLAGS = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
  .. "--disable-component-update --disable-sync --disable-dev-shm-usage "
  .. "--remote-debugging-pipe" -- It ends with that pipe, and so with its driver, however the run ends.
local NOTHING = json.spelled "{}"

local Browser = { ENTER = "\u{E007}", ESCAPE = "\u{E00C}", DOWN = "\u{E015}" }
Browser.__index = Browser

function Browser:send(path, body, method)
  local request = { method = method or "POST", body = body and json.encode(body) }
  local status, answer = client.json(self.url .. path, request)
  assert(status == 200, type(answer.value) == "table" and answer.value.message)
  return answer.value
end

--- Opens a page in a window of that width, in light or in dark colours.
function Browser:open(url, width, scheme)
  local size = { width = width or 1200, height = 800, deviceScaleFactor = 1, mobile = false }
  local media = { features = { { name = "prefers-color-scheme", value = scheme or "light" } } }
  self:send("/goog/cdp/execute", { cmd = "Emulation.setDeviceMetricsOverride", params = size })
  self:send("/goog/cdp/execute", { cmd = "Emulation.setEmulatedMedia", params = media })
  self:send("/url", { url = url })
end

function Browser:evaluate(expression)
  return self:send("/execute/sync", { script = "return " .. expression, args = {} })
end

--- Waits until the page has an element that `selector` finds.
function Browser:find(selector)
  return "/element/" .. select(2, next(self:send("/element", { using = "css selector", value = selector })))
end

function Browser:click(selector)
  self:send(self:find(selector) .. "/click", NOTHING)
end

function Browser:type(selector, keys)
  self:send(self:find(selector) .. "/value", { text = keys })
end

--- The text of the elements that `selector` finds, with "|" between them, once the rows have settled.
function Browser:texts(selector)
  self:find "#grid[aria-busy=false], #failure:not([hidden])"
  return self:evaluate(("[...document.querySelectorAll(%q)].map((one) => one.textContent).join('|')"):format(selector))
end

--- What the console got since the last call: errors of scripts, and all that the policy blocked.
function Browser:complaints()
  return self:send("/se/log", { type = "browser" })
end

local chromium, driver = server.find("chromium", "chromium-browser"), server.find "chromedriver"

return server.needed(chromium and driver, "chromium and chromium-driver are not installed", function()
  local port, browser = server.ports(1), setmetatable({}, Browser)
  local function quit()
    pcall(browser.send, browser, "", nil, "DELETE")
    return nil, true
  end
  busted.subscribe({ "exit" }, quit, { priority = 1 }) -- Before its driver is stopped.
  local dir = server.start {
    prepare = function() end,
    command = ("TMPDIR=$PWD %s --port=%d"):format(driver, port),
    signal = "TERM",
    ready = function()
      local connection = socket.connect("127.0.0.1", port)
      return connection and connection:close()
    end,
  }
  local flags = { dir:ok "id -u" == "0\n" and "--no-sandbox" or nil }
  for flag in FLAGS:gmatch "%S+" do
    flags[#flags + 1] = flag
  end
  local wanted = { ["goog:chromeOptions"] = { binary = chromium, args = flags }, timeouts = { implicit = 30000 } }
  browser.url = ("http://127.0.0.1:%d/session"):format(port)
  browser.url = browser.url .. "/" .. browser:send("", { capabilities = { alwaysMatch = wanted } }).sessionId
  return browser
end)
