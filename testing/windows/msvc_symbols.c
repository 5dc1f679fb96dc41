/* What Rust's code for the MSVC target takes from Microsoft's static runtime, and mingw-w64 lacks. */

/* Code that uses floats refers to it. */
int _fltused;

/* A panic's type descriptor points at the virtual table of `std::type_info`, and nothing calls through it. */
void *type_info_table[1] __asm__("\"??_7type_info@@6B@\"");

/* Tests compare devices with the host, and the `round` that would be linked carries 0.49999997 up to 1. */
double round(double x) {
    double whole = __builtin_trunc(x);
    return __builtin_fabs(x - whole) >= 0.5 ? whole + __builtin_copysign(1.0, x) : whole;
}

float roundf(float x) { return (float)round(x); }
