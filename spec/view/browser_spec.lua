local lm = require "lm"
local parts = require "spec.support.parts"
local with_browser = require "spec.support.browser"

local KEYS, FILTER = "#grid tbody button", "#grid thead td:nth-child(%d) input"

--- The same page, with its data inside and over a server's.
local WAYS = {
  ["in a file"] = function(dir)
    dir:ok "lm view Part --html page.html"
    return "file://" .. dir:path "page.html"
  end,
  served = function(dir)
    local hub <close> = lm.open(dir:path "lm.db")
    local server = hub:serve()
    return server.tokens[1].link, server
  end,
}

for way, publish in pairs(WAYS) do
  describe("the page " .. way, function()
    local dir, url, server
    lazy_setup(function()
      dir = parts()
      url, server = publish(dir)
    end)
    lazy_teardown(function()
      local _dir <close>, _ = dir, server and server:close()
    end)
    local function on_page(name, fn, width, scheme)
      it(
        name,
        with_browser(function(browser)
          browser:open "about:blank"
          browser:open(url, width, scheme)
          browser:find "#charts .swing"
          fn(browser)
          assert.same({}, browser:complaints())
        end)
      )
    end

    on_page("shows markup as text, marks disputed cells and draws the report", function(browser)
      assert.equal("Part|<u>Parts</u>", browser:texts "header h1, header p")
      assert.equal("sku|<i>label</i>|maker|price|maker_name", browser:texts "#grid th")
      assert.equal(
        "</script><script>window.hit=1</script>|<img src=x onerror=window.hit=1><!--|Rhône {{script}} %1|plain|plain",
        browser:texts "#grid tbody td:nth-child(2)"
      )
      assert.equal(" (disputed)|-12.5 (disputed)", browser:texts "#grid .disputed")
      assert.equal("5|2|2|5", browser:texts "#tiles dt + dd")
      assert.equal("-18,014,398,509,481,985.9|+0.45", browser:texts ".sum + ul .figure")
      assert.equal("undefined 0", browser:evaluate "typeof hit + ' ' + document.querySelectorAll('img, b, u').length")
      assert.equal("", browser:evaluate "location.hash")
    end)

    on_page("sorts exactly, with nulls last, and filters", function(browser)
      for _, order in ipairs { "P3|P2|P4|P1|P5", "P1|P4|P2|P3|P5", "P1|P2|P3|P4|P5" } do
        browser:click "#grid th:nth-child(4) button"
        assert.equal(order, browser:texts(KEYS))
      end
      browser:type(FILTER:format(4), "<9007199254740993")
      assert.equal("P2|P3|P4", browser:texts(KEYS))
      browser:click "#disputed"
      assert.equal("P2|P3", browser:texts(KEYS))
      browser:type(FILTER:format(2), "RHÔ")
      assert.equal("1–1 of 1|P3", browser:texts("#count, " .. KEYS))
    end)

    on_page("opens the sources by keyboard, on a dark phone", function(browser)
      assert.equal("rgb(18, 21, 27)", browser:evaluate "getComputedStyle(document.body).backgroundColor")
      assert.is_true(browser:evaluate "document.documentElement.scrollWidth <= innerWidth")
      browser:type(KEYS, browser.DOWN .. browser.ENTER)
      assert.equal("maker_name could be|<b>Acme</b>|Acme (old)", browser:texts "dialog[open] :is(h3, .name)")
      browser:type(":focus", browser.ESCAPE)
      browser:type("#grid :focus", browser.DOWN .. browser.ENTER)
      assert.equal("Part · P3|Column|Result|t_stock|t_offers", browser:texts "dialog[open] :is(h2, thead th)")
      assert.equal("-12.5|-12.5 (disputed)|-12.05 (disputed)", browser:texts "dialog tr:nth-child(4) td")
    end, 375, "dark")
  end)
end

describe("the page", function()
  it(
    "turns pages, and says what it left out",
    with_browser(function(browser)
      local dir <close> = parts()
      dir:ok "seq -f 'A%03g,,,1' 70 >> stock.csv && lm build parts.lua && lm view Part --html page.html --limit 52"
      browser:open("file://" .. dir:path "page.html")
      assert.equal(
        "This page holds 52 of 75 rows, the disputed ones first. It leaves out 23, none of them disputed. "
          .. "The figures above count them all.",
        browser:texts "#left-out"
      )
      browser:click "#next"
      assert.equal("51–52 of 52|A049|A050", browser:texts("#count, " .. KEYS))
      browser:type("#words", "rhone forges")
      assert.equal("P3", browser:texts(KEYS))
      browser:type(FILTER:format(4), ">1,5")
      assert.equal('price: got "1,5"; use a number such as 1234.5', browser:texts "#refusal")
    end)
  )

  it(
    "asks for its link, and with a scope's shows only what that may see",
    with_browser(function(browser)
      local dir <close> = parts()
      local hub <close> = lm.open(dir:path "lm.db")
      local server <close> = hub:serve { tokens = { { "desk" } } }
      browser:open(server.url)
      assert.equal("Open the whole link that lm serve printed; it holds a token.", browser:texts "#failure")
      browser:open(server.tokens[1].link)
      browser:click "#grid tbody tr:nth-child(3)"
      assert.equal("Part (entity)|stock (connector)|Conflicts by column", browser:texts "option, #charts h2")
      assert.equal("Column|Result|t_stock|price could be", browser:texts "dialog :is(thead th, h3)")
      assert.equal(1, #browser:complaints(), "only the report is refused")
    end)
  )
end)
