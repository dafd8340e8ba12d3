#define WITHIN(c, low, high) ((c) >= (low) && (c) <= (high))
#define LETTER(c) WITHIN((c) & ~32, 'A', 'Z')

int isdigit(int c) { return WITHIN(c, '0', '9'); }
int isxdigit(int c) { return WITHIN(c, '0', '9') || WITHIN(c & ~32, 'A', 'F'); }
int islower(int c) { return WITHIN(c, 'a', 'z'); }
int isupper(int c) { return WITHIN(c, 'A', 'Z'); }
int isalpha(int c) { return LETTER(c); }
int isalnum(int c) { return LETTER(c) || WITHIN(c, '0', '9'); }
int isspace(int c) { return c == ' ' || WITHIN(c, '\t', '\r'); }
int isblank(int c) { return c == ' ' || c == '\t'; }
int iscntrl(int c) { return WITHIN(c, 0, 31) || c == 127; }
int isprint(int c) { return WITHIN(c, ' ', '~'); }
int isgraph(int c) { return WITHIN(c, '!', '~'); }
int ispunct(int c) { return WITHIN(c, '!', '~') && !LETTER(c) && !WITHIN(c, '0', '9'); }
int tolower(int c) { return WITHIN(c, 'A', 'Z') ? c + 32 : c; }
int toupper(int c) { return WITHIN(c, 'a', 'z') ? c - 32 : c; }
