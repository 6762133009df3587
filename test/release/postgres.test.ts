import { describeUpgrade } from './upgrade.ts'

describeUpgrade('postgres', 'embedded')
