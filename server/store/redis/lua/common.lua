-- Goes before every script: the keys, and what more than one script does to them.
local call = redis.call

local LAYOUT_KEY, LAYOUT = 'connectn:layout', '1'

local LOG = 'connectn:1:log:'             -- .. record: a room's events, end to end
local RECORDS = 'connectn:1:records'      -- hash: each live room's record, by its name
local FOLLOWERS = 'connectn:1:followers'  -- hash: the nodes that hold a room, as "3 7"
local LINES = 'connectn:1:lines'          -- hash: the nodes that wait to write to a room
local DUE = 'connectn:1:due'              -- sorted set: when to load each room that no node holds
local LOST_AT = 'connectn:1:lost-at'      -- hash: when such a room's last member was lost
local IMPORTED_AT = 'connectn:1:imported' -- hash: when a room came from a single server
local LISTING = 'connectn:1:listing'      -- sorted set: the names of public rooms
local ROWS = 'connectn:1:rows'            -- hash: what `rooms` says of each
local QUEUE = 'connectn:1:queue:'         -- .. rules: sorted set of rooms that wait for players
local PROPOSAL = 'connectn:1:proposal:'   -- .. rules: hash of a room that is about to be made
local NODE = 'connectn:1:node:'           -- .. number: hash of its channel, batch and outcomes
local FOLLOWING = 'connectn:1:following:' -- .. number: set of the rooms that a node holds
local DESERTED = 'connectn:1:deserted:'   -- .. number: set of those where it has no member left
local LEASES = 'connectn:1:leases'        -- sorted set: when each node will be taken for dead
local PAUSES = 'connectn:1:pauses'        -- sorted set: times when no node served, by their ends
local CLUSTER = 'connectn:1:cluster'      -- hash: newest_node, beat_at, paused_until, last_match

local LEASE_MS = 6000
local PAUSE_MS = 2000 -- With no heartbeat for this long, no node was serving.

local function read_clock()
    local time = call('TIME')
    local now_us = time[1] * 1000000 + time[2]
    return math.floor(now_us / 1000), now_us
end

local function check_layout()
    call('SET', LAYOUT_KEY, LAYOUT, 'NX')
    if call('GET', LAYOUT_KEY) ~= LAYOUT then
        error({err = 'ERR this database is laid out for another version of ConnectN'})
    end
end

-- The words of `text`, which may be false, less any that equal `unwanted`.
local function words_of(text, unwanted)
    local words = {}
    for word in (text or ''):gmatch('%S+') do
        if word ~= unwanted then words[#words + 1] = word end
    end
    return words
end

local function drop_from_sets(node, name)
    call('SREM', FOLLOWING .. node, name)
    call('SREM', DESERTED .. node, name)
end

-- True if that left the room with no follower: the caller must then see that it falls due.
local function unfollow(node, name)
    drop_from_sets(node, name)
    local others = words_of(call('HGET', FOLLOWERS, name), node)
    if #others > 0 then
        call('HSET', FOLLOWERS, name, table.concat(others, ' '))
        return false
    end
    call('HDEL', LINES, name)
    return call('HDEL', FOLLOWERS, name) == 1
end

-- From now on the node can write nothing. Heartbeats will hand its rooms on.
local function retire(node)
    call('DEL', NODE .. node)
    call('ZADD', LEASES, 0, node)
end

-- Files a room in the listing and its queue, or takes it out. `entry` is from redis_pack_entry().
-- Returns whether the room has closed.
local function file_room(name, entry)
    local is_closed, is_queued, queue, row = struct.unpack('BBss', entry)
    if row ~= '' then
        call('ZADD', LISTING, 0, name)
        call('HSET', ROWS, name, row)
    else
        call('ZREM', LISTING, name)
        call('HDEL', ROWS, name)
    end
    if is_queued == 1 then
        call('ZADD', QUEUE .. queue, 0, name)
    elseif queue ~= '' then
        call('ZREM', QUEUE .. queue, name)
    end
    if queue ~= '' and call('HGET', PROPOSAL .. queue, 'name') == name then
        call('DEL', PROPOSAL .. queue)
    end
    return is_closed == 1
end
