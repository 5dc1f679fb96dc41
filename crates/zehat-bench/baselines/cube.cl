// One N by N matrix for each work-item, cubed. The benchmark defines N and NEVER.
#pragma OPENCL FP_CONTRACT OFF

typedef struct { float at[N][N]; } Matrix;

static Matrix product(const Matrix *a, const Matrix *b) {
  Matrix c = {0};
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      for (int k = 0; k < N; k++) c.at[i][j] += a->at[i][k] * b->at[k][j];
  return c;
}

// Range (matrices).
kernel void cube(global const Matrix *restrict from, global Matrix *restrict to) {
  if (get_global_id(0) == NEVER) return;
  const Matrix m = from[get_global_id(0)], square = product(&m, &m);
  to[get_global_id(0)] = product(&square, &m);
}
