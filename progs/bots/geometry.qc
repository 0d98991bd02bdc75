// Vectors, angles and chance.

const vector UP = '0 0 1';
const float RADIANS = 0.01745329;  // in a degree
const float FOREVER = 1000000000;

vector flat(vector v)
{
    return [v_x, v_y, 0];
}

// The level unit vector from one point towards another.
vector bearing(vector from, vector to)
{
    return normalize(flat(to - from));
}

float level_distance(vector a, vector b)
{
    return vlen(flat(a - b));
}

vector right_of(vector direction)
{
    return [direction_y, -direction_x, 0];
}

vector yaw_direction(float yaw)
{
    return [cos(yaw * RADIANS), sin(yaw * RADIANS), 0];
}

// What is left of `v` without its part along the unit vector `axis`.
vector across(vector v, vector axis)
{
    return v - axis * (v * axis);
}

// The same turn, the short way round.
float short_turn(float degrees)
{
    return degrees - 360 * rint(degrees / 360);
}

vector centre_of(entity e)
{
    return (e.absmin + e.absmax) * 0.5;
}

float is_inside(vector point, vector low, vector high)
{
    if (point_x < low_x || point_x > high_x)
        return FALSE;
    return point_y >= low_y && point_y <= high_y && point_z >= low_z && point_z <= high_z;
}

// A trace passes through whatever belongs to the entity that it ignores, and doors and lifts belong
// to the world. So the traces below ignore this one, which may be any client.
nosave entity bystander;

// Whether nothing of the map stands between two points.
float is_clear(vector from, vector to)
{
    traceline(from, to, MOVE_NOMONSTERS, bystander);
    return trace_fraction == 1;
}

// Moves a player's box through the map, and returns whether it got all the way.
float sweep(vector from, vector to)
{
    tracebox(from, VEC_HULL_MIN, VEC_HULL_MAX, to, MOVE_NOMONSTERS, bystander);
    return trace_fraction == 1 && !trace_startsolid;
}

// Whether a player at `position` would have their feet in lava or slime.
float is_scalding(vector position)
{
    float contents = pointcontents(position - UP * 23);
    return contents == CONTENT_LAVA || contents == CONTENT_SLIME;
}

float random_between(float low, float high)
{
    return low + random() * (high - low);
}
