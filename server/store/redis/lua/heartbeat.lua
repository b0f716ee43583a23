-- Renews a node's lease, or gives it a new number, and does the cluster's housekeeping.
-- The fields of the reply are named in heartbeat.c.
local node, channel, acknowledged, known_pause_ms = ARGV[1], ARGV[2], ARGV[3], ARGV[4]

local ROOMS_PER_BEAT = 500
local PAUSES_KEPT = 16

local now_ms, now_us = read_clock()
local beat_at_ms, newest = unpack(call('HMGET', CLUSTER, 'beat_at', 'newest_node'))
beat_at_ms, newest = tonumber(beat_at_ms) or 0, tonumber(newest) or 0

local function note_pause(from_ms)
    call('ZADD', PAUSES, now_ms, from_ms .. ' ' .. now_ms)
    call('ZREMRANGEBYRANK', PAUSES, 0, -PAUSES_KEPT - 1)
    call('HSET', CLUSTER, 'paused_until', now_ms)
end

local function notice_pause()
    local running = call('ZRANGEBYSCORE', LEASES, '(' .. beat_at_ms, '+inf')
    if #running == 0 then
        note_pause(0) -- As when a single server restarts: clocks and graces start afresh.
    elseif now_ms - beat_at_ms > PAUSE_MS then
        note_pause(beat_at_ms)
        for _, other in ipairs(running) do call('ZINCRBY', LEASES, now_ms - beat_at_ms, other) end
    end
end

-- Returns whether Redis has lost writes that it acknowledged to this node.
local function renew_lease()
    local known_channel, batch = unpack(call('HMGET', NODE .. node, 'channel', 'batch'))
    local is_known = known_channel == channel
    local went_back = tonumber(node) > newest or (known_channel and not is_known)
    if is_known and tonumber(batch) < tonumber(acknowledged) then
        retire(node)
        is_known, went_back = false, true
    end
    if not is_known then
        newest = call('HINCRBY', CLUSTER, 'newest_node', 1)
        node = tostring(newest)
        call('HSET', NODE .. node, 'channel', channel, 'batch', 0)
    end
    call('ZADD', LEASES, now_ms + LEASE_MS, node)
    return went_back
end

-- Makes some of the rooms of dead nodes due. Returns whether that is finished.
local function bury_the_dead()
    local is_finished = true
    for _, dead in ipairs(call('ZRANGEBYSCORE', LEASES, '-inf', now_ms)) do
        retire(dead)
        for _, name in ipairs(call('SPOP', FOLLOWING .. dead, ROOMS_PER_BEAT)) do
            if unfollow(dead, name) then
                call('ZADD', DUE, now_ms, name)
                call('HSET', LOST_AT, name, now_ms)
            end
        end
        if call('EXISTS', FOLLOWING .. dead) == 0 then
            call('ZREM', LEASES, dead)
        else
            is_finished = false
        end
    end
    return is_finished
end

-- They stay filed for a while, in case this node dies before it fetches them.
local function claim_due_rooms()
    local names = call('ZRANGEBYSCORE', DUE, '-inf', now_ms, 'LIMIT', 0, ROOMS_PER_BEAT)
    for _, name in ipairs(names) do call('ZADD', DUE, now_ms + LEASE_MS / 2, name) end
    return names
end

-- The bytes in use and the most that may be, or zeroes if this user may not ask.
local function measure_memory()
    local info = redis.pcall('INFO', 'memory')
    local function field(name)
        return type(info) == 'string' and tonumber(info:match('\n' .. name .. ':(%d+)')) or 0
    end
    -- With no limit set, half the machine is left for the fork that rewrites the append-only file.
    local limit = field('maxmemory')
    return field('used_memory'), limit > 0 and limit or field('total_system_memory') / 2
end

local function numbers_in(texts)
    local numbers = words_of(table.concat(texts, ' '))
    for i, word in ipairs(numbers) do numbers[i] = tonumber(word) end
    return numbers
end

check_layout()
notice_pause()
call('HSET', CLUSTER, 'beat_at', now_ms)
local went_back = renew_lease()
local is_tidy = bury_the_dead()
local due = claim_due_rooms()
local next_due_ms = is_tidy and tonumber(call('ZRANGE', DUE, 0, 0, 'WITHSCORES')[2] or -1) or now_ms
local running = numbers_in(call('ZRANGEBYSCORE', LEASES, '(' .. now_ms, '+inf'))
table.sort(running)
call('PUBLISH', channel, '')
return {
    now_us, tonumber(node), went_back and 1 or 0, newest, running,
    numbers_in(call('ZRANGEBYSCORE', PAUSES, '(' .. known_pause_ms, '+inf')), due, next_due_ms,
    measure_memory(),
}
