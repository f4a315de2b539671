import { Command } from 'commander';

await new Command('colophon').parseAsync();
