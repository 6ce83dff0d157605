typedef a3d::Fixed<20, 3, a3d::PORT> x_t;
typedef a3d::Fixed<40, 7> y_t;
typedef a3d::Fixed<12, 5, a3d::SIGN, 3> length_t;  // without SIGN, its comparison with zero would fail its guard
typedef a3d::Float<14, 8> wide_t;
