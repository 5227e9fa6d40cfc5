// Two estimators of ∂/∂μ₁ E_q f(z) for f(z) = ‖z − target‖², as in aeviz/analysis/gradients.py.

/** @param {import("./likelihood.js").Gaussian} q @param {Float32Array} epsilon rows of two @param {number[]} target */
export function gradientEstimates({ mu, sigma }, epsilon, target) {
  const [score, reparameterized] = [new Float32Array(epsilon.length / 2), new Float32Array(epsilon.length / 2)];
  for (let n = 0; n < score.length; n++) {
    const a = mu[0] + sigma[0] * epsilon[2 * n] - target[0];
    const b = mu[1] + sigma[1] * epsilon[2 * n + 1] - target[1];
    score[n] = ((a * a + b * b) * epsilon[2 * n]) / sigma[0]; // f(z) ∂ log q(z) / ∂μ₁
    reparameterized[n] = 2 * a; // ∂ f(μ + σ ⊙ ε) / ∂μ₁
  }
  return { score, reparameterized, exact: 2 * (mu[0] - target[0]) };
}
