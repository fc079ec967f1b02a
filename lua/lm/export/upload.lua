--- The draft of an object in S3. A small one waits in memory; a large one goes up in parts, which
--- nobody sees until they are committed.
local errors = require "lm.errors"
local http = require "lm.remote.http"
local s3 = require "lm.remote.s3"

--- S3 takes 10,000 parts, so they grow by this much after each thousand.
local PART_BYTES = 8 << 20
local LONGEST_ANSWER = 16384

---@class lm.Upload: lm.Output
---@field private options lm.Declaration
---@field private pieces string[] What has not been sent.
---@field private size integer Their size.
---@field private parts string[] Those sent, as the XML that lists them.
---@field private id? string Escaped; while there are parts to commit or abort.
local Upload = {}
Upload.__index = Upload

--- Raises unless the address and the keys are there.
---@param options lm.ExportOptions
---@return lm.Upload
function Upload.new(options)
  local upload = setmetatable({ options = options, pieces = {}, size = 0, parts = {} }, Upload)
  upload:request("PUT", "")
  return upload
end

---@param method string
---@param query string
---@param body? string
---@return lm.Request
function Upload:request(method, query, body)
  local request = s3.request(self.options.to, self.options)
  request.method, request.url, request.body = method, request.url .. query, body
  if body then
    http.add_header(request, "Content-Type", "application/octet-stream")
  end
  return request
end

---@param request lm.Request
---@return string answer
---@return table<string, string> headers
---@private
function Upload:send(request)
  local response = s3.send(request, self.options)
  local body <close> = response.body
  return require("lm.core.http").text(body, LONGEST_ANSWER), response.headers
end

--- Raises unless the server has given what S3 would. It may report a failure under the status 200.
---@param given? string
---@param answer string
---@return string given
---@private
function Upload:expect(given, answer)
  if not given then
    local code = answer:match "<Code>(%w+)</Code>" or "its answer is not that of S3"
    errors.raise(500, "%s: the server did not take the upload: %s", require("lm.paths").show(self.options.to), code)
  end
  return given --[[@as string]]
end

---@return boolean
function Upload:exists()
  local request = self:request("GET", "")
  http.add_header(request, "Range", "bytes=0-0")
  -- An empty object has no first byte, which is what 416 says.
  local response = s3.send(request, self.options, { [206] = true, [404] = true, [416] = true })
  response.body:close()
  return response.status ~= 404
end

---@private
function Upload:send_part()
  if not self.id then
    local answer = self:send(self:request("POST", "?uploads=", ""))
    self.id = s3.escape(self:expect(answer:match "<UploadId>([^<]+)</UploadId>", answer))
  end
  local number, body = #self.parts + 1, table.concat(self.pieces)
  self.pieces, self.size = {}, 0
  local answer, headers = self:send(self:request("PUT", ("?partNumber=%d&uploadId=%s"):format(number, self.id), body))
  local tag = self:expect((headers.etag or ""):match "^[^<&]+$", answer)
  self.parts[number] = ("<Part><PartNumber>%d</PartNumber><ETag>%s</ETag></Part>"):format(number, tag)
end

function Upload:write(bytes, skip)
  local piece = (type(bytes) == "string" and bytes or (bytes --[[@as lm.Batch]]):bytes()):sub((skip or 0) + 1)
  self.pieces[#self.pieces + 1], self.size = piece, self.size + #piece
  if self.size >= PART_BYTES * (1 + #self.parts // 1000) then
    self:send_part()
  end
  return true
end

function Upload:finish()
  if self.id and self.size > 0 then
    self:send_part()
  end
end

function Upload:commit()
  if not self.id then
    self:send(self:request("PUT", "", table.concat(self.pieces)))
    return
  end
  local list = ("<CompleteMultipartUpload>%s</CompleteMultipartUpload>"):format(table.concat(self.parts))
  local answer = self:send(self:request("POST", "?uploadId=" .. self.id, list))
  self:expect(answer:match "<CompleteMultipartUploadResult", answer)
  self.id = nil
end

--- That the parts cannot be removed is not worth hiding the failure for.
function Upload:close()
  if self.id then
    pcall(self.send, self, self:request("DELETE", "?uploadId=" .. self.id))
  end
  self.id, self.pieces = nil, {}
end

return Upload
