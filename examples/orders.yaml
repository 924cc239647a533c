url: orders.html
viewport: [320, 240]
setup_js: newEpisode()
instruction_js: window.goal
reward_js: window.outcome
expert_js: nextStep()
