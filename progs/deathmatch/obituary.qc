// Who gains or loses a frag for a death, and what everyone is told.

string killing_phrase(string cause)
{
    switch (cause) {
    case "axe":       return " was chopped down by ";
    case "shot":      return " was peppered by ";
    case "nail":      return " was pinned by ";
    case "grenade":   return " caught a grenade from ";
    case "rocket":    return " was blown apart by ";
    case "lightning": return " was fried by ";
    case "telefrag":  return " stood in the way of ";
    }
    return " was killed by ";
}

string accident_phrase(string cause)
{
    switch (cause) {
    case "grenade":   return " forgot about that grenade";
    case "rocket":    return " fired a rocket too close";
    case "lightning": return " mixed lightning with water";
    case "falling":   return " hit the ground too hard";
    case "drowning":  return " ran out of air";
    case "slime":     return " dissolved";
    case "lava":      return " went up in smoke";
    case "squish":    return " was flattened";
    case "suicide":   return " gave up";
    }
    return " died";
}

float are_allies(entity a, entity b)
{
    if (!teamplay || a == b || !is_player(a) || !is_player(b))
        return FALSE;
    return same_team(a, b);
}

// Called for everything that dies, player or not.
void ClientObituary(entity victim, entity attacker)
{
    if (!is_player(victim))
        return;

    if (attacker == victim || !is_player(attacker)) {
        victim.frags -= 1;
        record_frag(victim, victim);
        announce(victim.netname, accident_phrase(victim.deathtype), "", "");
    } else if (are_allies(victim, attacker)) {
        attacker.frags -= 1;
        record_frag(attacker, attacker);
        announce(victim.netname, " was let down by ", attacker.netname, ", a teammate");
    } else {
        attacker.frags += 1;
        record_frag(attacker, victim);
        announce(victim.netname, killing_phrase(victim.deathtype), attacker.netname, "");
    }
}
