#include "../common.qh"

string(string a, string b) joined = #82;
float(string line) mvdsv_tokenize = #84:tokenize;
float(float f) misnamed = #37:ceil;
float(float base, float exponent) power = #0:pow;

void worldspawn()
{
    show("an early number", joined("a", "b"));
    show_number("mvdsv's number", mvdsv_tokenize("a b c"));
    show_number("id's numbers are certain", misnamed(1.5));
    show_number("by name alone", power(3, 2));
    show_number("announced", cvar("pr_checkextension"));
    show_number("any case", checkextension("frik_file"));
    show_number("not ours", checkextension("DP_SV_POINTPARTICLES"));
}
