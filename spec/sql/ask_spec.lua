local hubs = require "spec.support.hubs"
local shop = require "spec.support.shop"
local with_web = require "spec.support.web"
local write = require "lm.core.write"

local function reply(status, body)
  return ("HTTP/1.1 %d X\r\nContent-Length: %d\r\n\r\n%s"):format(status, #body, body)
end

local function says(text, ending)
  local body = '{"choices": [{"message": {"content": %s}, "finish_reason": "%s"}]}'
  return reply(200, body:format(write.json_string(text), ending or "stop"))
end

--- `work` gets a function that asks about a shop, of a model that gives these answers.
local function asking(work)
  return with_web(function(web)
    local dir <close> = shop()
    local hub <close> = hubs.open(dir:path "lm.db")
    local options = { endpoint = web.url .. "/v1/", model = "m", ca_file = web.ca_file, scope = "desk", timeout = 1 }
    local world = { web = web, dir = dir }
    work(function(...)
      world.requests = web.script { ... }
      return hub:ask("How much?", options)
    end, world)
  end)
end

describe("ask", function()
  it(
    "sends the scope's schema and no row, and shows the SQL, the rows and what is disputed",
    asking(function(_, world)
      local requests = world.web.script { says "Here:\n```sql\nSELECT sum(amount) AS total\nFROM v_order\n```" }
      local command =
        [[LM_ASK_KEY=k3y LM_ASK_MODEL=m lm ask 'Total of "all"?' --scope desk --endpoint %s/v1 --ca-file %s]]
      assert.equal(
        "SELECT sum(amount) AS total\nFROM v_order\n\nTOTAL\n240\n\n"
          .. "This relies on 1 disputed record:\n  v_order  B  amount\n",
        world.dir:ok(command:format(world.web.url, world.web.ca_file))
      )
      local request = requests()[1]
      assert.matches("^POST /v1/chat/completions .*\nAuthorization: Bearer k3y\n", request)
      assert.equal(
        [[TABLE \"v_order\" -- entity Order; zone UTC\n  \"id\" text\n  \"amount\" numeric\n  \"note\" text\n]]
          .. [[  \"_conflicts\" json"}, {"role": "user", "content": "Total of \"all\"?"}]}]],
        request:match "TABLE .*"
      )
    end)
  )

  it(
    "names only the disputed records and columns that the statement used",
    asking(function(ask)
      for query, count in pairs {
        ["select amount from v_order where id <> 'B'"] = 0,
        ["select count(note) from v_order"] = 0,
        ["select a.amount from v_order a join (select 'b' x) on lower(a.id) > x"] = 0,
        ["select * from v_order"] = 1,
        ["select b.amount from v_order a join v_order b on lower(a.id) = lower(b.id) where a.id = 'A'"] = 0,
        ["select id from v_order join (select 200 amount) using (amount)"] = 1,
        ["select count(*) from v_order where amount > 100"] = 1,
        ["select id from v_order where _conflicts <> '{}'"] = 1,
        ["with t as (select max(amount) m from v_order) select m from t"] = 1,
      } do
        local answer = ask(says(query))
        assert.same(
          { count > 0 and { table = "v_order", key = "B", columns = "amount" } or nil },
          answer.disputed,
          query
        )
        assert.equal(count, answer.disputed_count)
      end
    end)
  )

  it(
    "lets the model mend a mistake, but never tells it of a value",
    asking(function(ask, world)
      assert.equal(3, ask(says "select count(idd) from v_order", says "select count(id) n from v_order").rows[1].n)
      assert.matches('That failed: sql: no such column: idd; did you mean \\"id\\"?', world.requests()[2], 1, true)
      assert.equal(
        'Error 400: the model\'s statement failed: sql: "A" is not a number\nselect sum(id) from v_order',
        hubs.refusal(ask, says "select sum(id) from v_order")
      )
      assert.equal(1, #world.requests())
    end)
  )

  it(
    "runs only a SELECT, within the scope and the time limit",
    asking(function(ask)
      local failed = "Error 400: the model's statement failed: "
      local outside, endless =
        "select * from t_erp", "with r(x) as (select 1 union all select x from r) select max(x) from r"
      assert.equal(
        "Error 400: the model gave no SELECT, so nothing was run. It said:\nDROP TABLE v_order",
        hubs.refusal(ask, says "DROP TABLE v_order")
      )
      assert.equal(
        failed .. 'there is no table called "t_erp"; use one of: v_order\n' .. outside,
        hubs.refusal(ask, says(outside), says(outside))
      )
      assert.equal(
        failed .. "sql: stopped after 1 s; ask for less, or allow more time\n" .. endless,
        hubs.refusal(ask, says(endless))
      )
    end)
  )

  it(
    "says what is wrong with the endpoint's answer",
    asking(function(ask, world)
      for answer, message in pairs {
        [reply(401, "")] = "400: %s: the server answered 401; check the key in LM_ASK_KEY",
        [reply(404, '{"error": {"message": "no such model"}}')] = '404: %s: the server answered 404: "no such model"',
        [reply(200, "<html>")] = "500: %s: the answer is not a chat completion; check the endpoint",
        [says("select 1", "length")] = "500: %s: the answer was cut short; ask something simpler, or use another model",
      } do
        assert.equal("Error " .. message:format(world.web.url .. "/v1/chat/completions"), hubs.refusal(ask, answer))
      end
    end)
  )

  it("has no default endpoint", function()
    local dir <close> = shop { built = false }
    local _, refusal = dir:run "LM_ASK_ENDPOINT= lm ask 'How much?'"
    local advice = "name an OpenAI-compatible one with --endpoint or LM_ASK_ENDPOINT"
    assert.equal("Error 400: ask: there is no default endpoint; " .. advice .. "\n", refusal)
  end)
end)
