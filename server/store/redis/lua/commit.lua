-- Does every item of a node's batch. batch.c has the other side of these formats.
--
-- Returns nil if the node has been retired. Otherwise: a letter for each item's outcome, the
-- earliest deadline that was filed or -1, and for each fetch that was done, a list of its bytes,
-- whether there are more, when the last member was lost, and when the room was imported.
local node, channel, batch_number = ARGV[1], ARGV[2], tonumber(ARGV[3])
local known_pause_ms, keep_ms, items = tonumber(ARGV[4]), tonumber(ARGV[5]), ARGV[6]
local FIRST_NAME = 7 -- The rest of ARGV names each item's room.

local APPEND, FETCH = 0, 1
local AS_BEFORE, NOW_DESERTED = 0, 1
local DONE, BEHIND, CROWDED, DIVERGED = 'D', 'B', 'C', 'X'
local PIECE_BYTES, REPLY_BYTES = 128 * 1024, 4 * 1024 * 1024
local TURN_MS = 500   -- How long a line waits for the node at its head.
local LOOKUP_MAX = 1000 -- Lua can pass only so many arguments.

local now_ms = read_clock()
local reply, reply_bytes = {'', -1}, 0
local news = {} -- The appends that landed, by the list of their rooms' followers.

-- Lines. Each is stored as when its head's turn ends, and then its nodes.

local function read_line(text)
    local line = words_of(text)
    local turn_ends_ms = tonumber(table.remove(line, 1) or 0)
    if turn_ends_ms > now_ms then return line, turn_ends_ms end
    table.remove(line, 1)
    return line, now_ms + TURN_MS
end

local function write_line(name, line, turn_ends_ms)
    if #line == 0 then
        call('HDEL', LINES, name)
    else
        call('HSET', LINES, name, turn_ends_ms .. ' ' .. table.concat(line, ' '))
    end
end

local function place_in(line)
    for place, waiting in ipairs(line) do
        if waiting == node then return place end
    end
end

local function is_next_in(text)
    return (read_line(text)[1] or node) == node
end

local function join_line(name, text)
    local line, turn_ends_ms = read_line(text)
    if not place_in(line) then line[#line + 1] = node end
    write_line(name, line, turn_ends_ms)
end

local function leave_line(name, text)
    local line, turn_ends_ms = read_line(text)
    local place = place_in(line)
    if place then table.remove(line, place) end
    write_line(name, line, place == 1 and now_ms + TURN_MS or turn_ends_ms)
end

-- Rooms.

local function is_live(name, record)
    return call('HGET', RECORDS, name) == record
end

local function follow(name, followers)
    if call('SADD', FOLLOWING .. node, name) == 0 then return end
    call('HSET', FOLLOWERS, name, followers and followers .. ' ' .. node or node)
    call('ZREM', DUE, name)
end

local function note_presence(name, record, presence)
    if is_live(name, record) and call('SISMEMBER', FOLLOWING .. node, name) == 1 then
        call(presence == NOW_DESERTED and 'SADD' or 'SREM', DESERTED .. node, name)
    end
end

local function has_members_elsewhere(name, followers)
    for _, follower in ipairs(words_of(followers, node)) do
        if call('SISMEMBER', DESERTED .. follower, name) == 0 then return true end
    end
    return false
end

local function release(name, deadline_ms, lost_at_ms)
    if not unfollow(node, name) then return end
    call('ZADD', DUE, deadline_ms, name)
    call('HSET', LOST_AT, name, lost_at_ms)
    if reply[2] < 0 or deadline_ms < reply[2] then reply[2] = deadline_ms end
end

local function close(name, record)
    for _, follower in ipairs(words_of(call('HGET', FOLLOWERS, name))) do
        drop_from_sets(follower, name)
    end
    for _, key in ipairs({RECORDS, FOLLOWERS, LINES, LOST_AT, IMPORTED_AT}) do
        call('HDEL', key, name)
    end
    call('ZREM', DUE, name)
    -- Any node that is still running has time to read the end.
    if keep_ms >= 0 then call('PEXPIRE', LOG .. record, math.max(keep_ms, 2 * LEASE_MS)) end
end

-- DONE if the stored log ends at `offset` with `tail`, and BEHIND if it goes on from there.
local function compare(name, log, tail_offset, tail, offset)
    if tail == '' then return call('HEXISTS', RECORDS, name) == 0 and DONE or BEHIND end
    local stored = call('GETRANGE', log, tail_offset, offset)
    if stored == tail then return DONE end
    return stored:sub(1, -2) == tail and BEHIND or DIVERGED
end

local function fetch(name, record, offset, followers)
    local live_record = call('HGET', RECORDS, name)
    if offset == 0 then
        record = live_record
        call('SREM', DESERTED .. node, name) -- The node starts afresh.
    end
    if not record then
        reply[#reply + 1] = {'', 0, 0, 0}
        return
    end
    if record == live_record then follow(name, followers) end

    local bytes = ''
    if reply_bytes < REPLY_BYTES then
        bytes = call('GETRANGE', LOG .. record, offset, offset + PIECE_BYTES - 1)
        reply_bytes = reply_bytes + #bytes
    end
    reply[#reply + 1] = {
        bytes,
        offset + #bytes < call('STRLEN', LOG .. record) and 1 or 0,
        offset == 0 and tonumber(call('HGET', LOST_AT, name)) or 0,
        offset == 0 and tonumber(call('HGET', IMPORTED_AT, name)) or 0,
    }
end

local function create(name, record)
    call('HSET', RECORDS, name, record)
    follow(name, false)
end

local function add_news(followers, item)
    local list = news[followers]
    if list then list[#list + 1] = item else news[followers] = {item} end
end

-- One message for each node, however many rooms it shares with this one.
local function publish_news()
    local messages = {}
    for followers, list in pairs(news) do
        local text = table.concat(list)
        for _, follower in ipairs(words_of(followers, node)) do
            messages[follower] = messages[follower] or {}
            table.insert(messages[follower], text)
        end
    end
    for follower, texts in pairs(messages) do
        local their_channel, their_batch =
            unpack(call('HMGET', NODE .. follower, 'channel', 'batch'))
        if their_channel then
            call('PUBLISH', their_channel, their_batch .. '\0' .. table.concat(texts))
        end
    end
end

-- The batch.

-- What was decided during a pause, or before hearing of it, held that time against the clocks.
local function is_outdated()
    local beat_at_ms, paused_until_ms = unpack(call('HMGET', CLUSTER, 'beat_at', 'paused_until'))
    return now_ms - beat_at_ms > PAUSE_MS or tonumber(paused_until_ms) > known_pause_ms
end

local must_decide_again
local position = 1

-- Does the item at `position`. If it was done before, `earlier` is the outcome that it had.
local function do_item(name, followers, line, earlier)
    local start = position
    local verb, insists, needs_solitude, presence, tail_offset, tail, extra, record, offset, bytes, _
    verb, insists, needs_solitude, presence, tail_offset, tail, extra, _, record, offset, bytes,
        position = struct.unpack('<BBBBsI4c0I4c0sssI4c0', items, start)
    if earlier and verb ~= FETCH then return earlier end

    local log = LOG .. record
    local outcome = compare(name, log, tail_offset, tail, offset)
    if outcome == DIVERGED then
        if is_live(name, record) then release(name, 0, now_ms) end
    elseif verb == APPEND then
        if must_decide_again then return BEHIND end
        if outcome == BEHIND or (line and bytes ~= '' and not is_next_in(line)) then
            if insists == 1 and (tail == '' or is_live(name, record)) then join_line(name, line) end
            return BEHIND
        end
        if needs_solitude == 1 and has_members_elsewhere(name, followers) then return CROWDED end
        if presence ~= AS_BEFORE then note_presence(name, record, presence) end
        if line then leave_line(name, line) end
        if bytes == '' then return DONE end
        call('APPEND', log, bytes)
        if tail == '' then create(name, record) end
        if extra ~= '' and file_room(name, extra) then close(name, record) end
        if followers and followers ~= node then
            add_news(followers, items:sub(start, position - 1))
        end
    elseif verb == FETCH then
        fetch(name, record, tonumber(offset), followers)
        return DONE
    else
        local deadline_ms, lost_at_ms = struct.unpack('ss', extra)
        -- A node that is behind cannot know the deadline.
        release(name, outcome == DONE and tonumber(deadline_ms) or 0, lost_at_ms)
    end
    return outcome
end

local function do_items(earlier)
    local outcomes, count = {}, 0
    for first = FIRST_NAME, #ARGV, LOOKUP_MAX do
        local last = math.min(first + LOOKUP_MAX - 1, #ARGV)
        local followers = call('HMGET', FOLLOWERS, unpack(ARGV, first, last))
        local lines = call('HMGET', LINES, unpack(ARGV, first, last))
        for i = 1, last - first + 1 do
            count = count + 1
            outcomes[count] = do_item(ARGV[first + i - 1], followers[i], lines[i],
                                      earlier and earlier:sub(count, count))
        end
    end
    return table.concat(outcomes)
end

local known_channel, last_batch, last_outcomes =
    unpack(call('HMGET', NODE .. node, 'channel', 'batch', 'outcomes'))
if known_channel ~= channel or batch_number < tonumber(last_batch) then return nil end

local is_repeat = batch_number == tonumber(last_batch)
if is_repeat and last_outcomes == '' then
    -- The first try failed part way, and Redis undoes nothing, so what landed cannot be known.
    retire(node)
    return nil
end
if not is_repeat then call('HSET', NODE .. node, 'batch', ARGV[3], 'outcomes', '') end
must_decide_again = is_outdated()
reply[1] = do_items(is_repeat and last_outcomes)
call('HSET', NODE .. node, 'outcomes', reply[1])
publish_news()
return reply
