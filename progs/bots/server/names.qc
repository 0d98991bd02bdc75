// What the bots are called: the owner's names first, and then our own.

const float LONGEST_NAME = 31;

string stock_names[MAX_BOTS] = {
    "Anvil", "Bramble", "Cinder", "Dynamo", "Ember", "Flint", "Gasket", "Harrow",
    "Ingot", "Jackdaw", "Kiln", "Lantern", "Mallet", "Nettle", "Onyx", "Piston",
    "Quarry", "Rivet", "Sprocket", "Tinder", "Umber", "Vesper", "Winch", "Xenon",
    "Yarrow", "Zinc", "Auger", "Bellows", "Cobalt", "Dowel", "Emery", "Furnace",
};

nosave string chosen_names[MAX_BOTS];
nosave int chosen_count;
nosave string missing_name_file;  // the owner has been told of this one

// Leaves out the blanks around a name, and the bytes that user info cannot hold.
string tidy_name(string text)
{
    string name = "", blanks = "";
    for (float i = 0; i < strlen(text) && strlen(name) < LONGEST_NAME; i++) {
        float byte = str2chr(text, i);
        if (byte == ' ' || byte == '\t') {
            blanks = (name == "") ? "" : " ";
        } else if (byte && byte != '"' && byte != '\\' && byte != 255) {
            name = strcat(name, blanks, chr2str(byte));
            blanks = "";
        }
    }
    return name;
}

void add_names(string list, string separator)
{
    list = strcat(list, separator);
    for (float start = 0; start < strlen(list) && chosen_count < MAX_BOTS;) {
        float end = strstrofs(list, separator, start);
        string name = tidy_name(substring(list, start, end - start));
        if (name != "")
            chosen_names[chosen_count++] = name;
        start = end + 1;
    }
}

// Only a bare test tells the end of a file from an empty line.
#pragma warning disable W203

void read_name_file(string path)
{
    float file = fopen(path, FILE_READ);
    if (file < 0) {
        if (path != missing_name_file)
            print("bot_names_file: the game folder has no \"", path, "\"\n");
        missing_name_file = path;
        return;
    }
    while (chosen_count < MAX_BOTS) {
        string line = fgets(file);
        if not (line)
            break;
        add_names(line, "\r");
    }
    fclose(file);
}

float is_name_in_use(string name)
{
    FOR_EACH_CLIENT(e)
        if (!strcasecmp(e.netname, name))
            return TRUE;
    return FALSE;
}

string name_for(int seat)
{
    chosen_count = 0;
    string list = cvar_string("bot_names"), path = cvar_string("bot_names_file");
    add_names(list, contains(list, ",") ? "," : " ");
    if (path != "")
        read_name_file(path);
    if (seat < chosen_count)
        if (!is_name_in_use(chosen_names[seat]))
            return chosen_names[seat];
    return stock_names[seat];
}
