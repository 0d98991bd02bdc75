// For live.py: spawn functions that spread a workload over real time, fifty steps a second.

void() bench_pace =
{
	if (bench_frame == BENCH_FRAMES)
	{
		bench_server(1);
		return;
	}
	self.nextthink = time + 0.02;
	if (self.frags)
		bench_next();
	else
		bench_frame = bench_frame + 1;
};

// The same server with nothing to do, whose time is subtracted.
void() bench_rest =
{
	self.think = bench_pace;
	self.nextthink = time + 0.5;
};

void() bench_live =
{
	bench_rest();
	self.frags = 1;
};
