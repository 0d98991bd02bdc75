// JSON values, written in plain ASCII.

string hex_digit(float value)
{
    return substring("0123456789abcdef", value, 1);
}

// Names are bytes in Quake's own character set. Each byte becomes the character with that number,
// so nothing is lost: encoding the string as Latin-1 gives the bytes back.
string json_character(float byte)
{
    if (byte < ' ' || byte > '~')
        return strcat("\\u00", hex_digit(floor(byte / 16)), hex_digit(byte & 15));
    return (byte == '"' || byte == '\\') ? chr2str('\\', byte) : chr2str(byte);
}

string json_string(string bytes)
{
    string text = "";
    for (float i = 0; i < strlen(bytes); i++)
        text = strcat(text, json_character(str2chr(bytes, i) & 255));
    return strcat("\"", text, "\"");
}

// To two decimal places. ftos would pad a fraction with spaces, and keep only one.
string json_seconds(float seconds)
{
    float whole = floor(seconds), hundredths = floor((seconds - whole) * 100);
    return strcat(ftos(whole), (hundredths < 10) ? ".0" : ".", ftos(hundredths));
}

string json_member(string name, string value)
{
    return strcat(json_string(name), ":", value);
}
