import { describeUpgrade } from './upgrade.ts'

describeUpgrade('embedded', 'postgres')
