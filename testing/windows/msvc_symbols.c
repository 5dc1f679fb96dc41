/* What Rust's code for the MSVC target takes from Microsoft's static runtime, and mingw-w64 lacks. */

/* Code that uses floats refers to it. */
int _fltused;

/* A panic's type descriptor points at the virtual table of `std::type_info`, and nothing calls through it. */
void *type_info_table[1] __asm__("\"??_7type_info@@6B@\"");
